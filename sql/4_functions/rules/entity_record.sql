-- How an entity is named for a holder of these scopes. Names from a withdrawn document do not count.
create function ledger_data.entity_record(
    p_tenant text, p_scopes text[], p_entity_id text, p_known_at timestamptz default null
) returns setof ledger_data.entities
language sql stable as $$
    select * from ledger_data.entities e
    where e.tenant_id = p_tenant and e.entity_id = p_entity_id and e.scopes <@ p_scopes
        and (p_known_at is null or p_known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = e.entry_no
        ))
        and (e.document_id is null
            or not exists (select from ledger_data.document_withdrawal(p_tenant, e.document_id, p_known_at)))
    order by e.entry_no desc, e.record_no desc
    limit 1
$$;
