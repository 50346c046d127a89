-- `enable always` keeps the guards on under session_replication_role = replica.
create or replace procedure ledger_data.keep_append_only(p_table regclass, p_is_erasable boolean)
language plpgsql as $$
begin
    execute format(
        'create or replace trigger append_only before update or truncate %s on %s '
        'execute function ledger_data.refuse_change()',
        case when not p_is_erasable then 'or delete' end, p_table
    );
    execute format('alter table %s enable always trigger append_only', p_table);
    if p_is_erasable then
        execute format(
            'create or replace trigger only_erasure before delete on %s for each row '
            'execute function ledger_data.allow_only_erasure()', p_table
        );
        execute format('alter table %s enable always trigger only_erasure', p_table);
    end if;
end
$$;
