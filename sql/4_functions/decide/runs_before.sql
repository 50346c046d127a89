-- A claim's runs before the publications p_new_nos, if they are known without reading the others. A row whose decision
-- has none was in them all.
create or replace function ledger_data.runs_before(
    p_tenant text, p_claim_no bigint, p_document_id text, p_is_row boolean, p_new_nos bigint[]
) returns table (runs jsonb)
language sql stable as $$
    select coalesce(d.runs, (
        select jsonb_build_array(f.run || jsonb_build_object('renewed_at', d.renewed_at, 'stated_renewed_at', d.stated_renewed_at))
        from (
            select published_at, is_stated from ledger_data.publications
            where p_is_row and d.state = 'accepted' and tenant_id = p_tenant and document_id = p_document_id
            order by published_at, record_no limit 1
        ) oldest, ledger_data.first_run(p_tenant, p_claim_no, oldest.published_at, oldest.is_stated, true, true) f
    ))
    from ledger_data.renewed_decision(p_tenant, p_claim_no, p_document_id, p_is_row, null, p_new_nos) d
    where p_new_nos <> '{}'
    offset 0
$$;
