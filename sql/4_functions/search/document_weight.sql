create or replace function ledger_data.document_weight(r ledger_data.reading, p_document_id text) returns table (weight float8)
language sql stable as $$
    select w.weight from ledger_data.documents d, ledger_data.source_weight(r.tenant_id, d.source_id, r.known_at) w
    where d.tenant_id = r.tenant_id and d.document_id = p_document_id
$$;
