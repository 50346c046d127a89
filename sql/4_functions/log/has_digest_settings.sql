-- True, or an error. On a Citus node these come from the owner's role, and not from `expose`.
create or replace function ledger_data.has_digest_settings() returns boolean
language plpgsql stable as $$
begin
    if current_setting('timezone') <> 'UTC' or current_setting('extra_float_digits')::integer < 1
        or current_setting('bytea_output') <> 'hex' then
        raise sqlstate 'LG004' using message = 'A node lacks the settings of ledger_owner. Run `ledger distribute` again.';
    end if;
    return true;
end
$$;
