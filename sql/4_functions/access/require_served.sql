-- Refuses code that was written for a schema which this one no longer serves.
create or replace function ledger_data.require_served(p_code text) returns void
language plpgsql stable as $$
declare
    v_revision text;
    v_oldest_code text;
begin
    select version_num, coalesce(oldest_code, version_num) into v_revision, v_oldest_code
    from ledger.schema_version left join ledger.schema_history on revision = version_num;
    if v_oldest_code > p_code then
        raise sqlstate 'LG004' using message = format(
            'The database has schema %s, which serves code for %s or later, and this code is for %s. '
            'Upgrade claim-ledger.', v_revision, v_oldest_code, p_code
        );
    end if;
end
$$;
