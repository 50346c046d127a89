-- A page of the log as Merkle leaves: each record's salted digest, after its ledger time.
create or replace function ledger_data.leaves(p_after bigint, p_limit integer)
returns table ("position" bigint, record_no bigint, leaf bytea)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select l.position, l.record_no, int8send((extract(epoch from l.known_at) * 1000000)::bigint) || l.digest
    from ledger_data.log l
    where l.tenant_id = v_tenant and l.position > p_after
    order by l.position
    limit p_limit;
end
$$;
call ledger_data.expose('ledger_data.leaves', '{ledger_service, ledger_worker}');
