-- A page of the log as Merkle leaves: each record's salted digest, after its ledger time.
create function ledger_data.leaves(p_after bigint, p_limit integer)
returns table ("position" bigint, record_no bigint, leaf bytea)
language plpgsql stable security definer as $$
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
