-- Other facts are found through the passages that state them. An event has none, so its claims are indexed themselves:
-- of those that say the same, the first. Their words are their own fields, which never change, as names do.
create or replace function ledger_data.event_statements(p_tenant text, p_claim_nos bigint[])
returns table (claim_no bigint, text text)
language sql stable as $$
    select c.record_no, left(concat_ws(
        ' ', c.subject_id, lower(translate(c.predicate, '_', ' ')), c.object_id, c.value #>> '{}', c.unit
    ), 2000)
    from ledger_data.claims c
    where c.tenant_id = p_tenant and c.record_no = any(p_claim_nos) and case when c.event_id = c.document_id then not exists (
        select from ledger_data.claims e
        where e.tenant_id = p_tenant and e.subject_id = c.subject_id and e.predicate = c.predicate and e.value_key = c.value_key
            and e.record_no + 0 < c.record_no and e.event_id = e.document_id and e.scopes = c.scopes
        offset 0
    ) end
$$;
