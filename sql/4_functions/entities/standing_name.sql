-- An entry of the index. No row unless a record that is not withdrawn still gives that name.
create or replace function ledger_data.standing_name(p_tenant text, p_name_no bigint) returns table (id text, matched text)
language sql stable as $$
    select n.entity_id, n.name from ledger_data.entity_names n
    where n.tenant_id = p_tenant and n.name_no = p_name_no and exists (
        select from ledger_data.entities e
        where e.tenant_id = p_tenant and e.entity_id = n.entity_id
            and (e.name, e.type, e.scopes) is not distinct from (n.name, n.type, n.scopes)
            and not exists (select from ledger_data.origin_withdrawal(p_tenant, e.document_id, e.extractor_version))
        offset 0
    )
    offset 0
$$;
