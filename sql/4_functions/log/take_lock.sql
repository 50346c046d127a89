-- Held until the transaction ends. To avoid deadlock, take them in this order: decide, project, graph, embed, index, seal.
-- `chunk` is taken alone.
-- A real update, so that a repeatable-read caller gets a serialization failure instead of deciding on stale rows.
create or replace function ledger_data.take_lock(p_tenant text, p_name text) returns void
language plpgsql as $$
begin
    if ledger_data.is_distributed() then
        perform ledger_data.tell_nodes('{lock_timeout, timezone}');  -- A seal needs its own zone back.
    end if;
    insert into ledger_data.locks values (p_tenant, p_name)
    on conflict (tenant_id, name) do update set name = excluded.name;
end
$$;
