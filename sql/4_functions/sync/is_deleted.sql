-- Is the document's latest publication empty?
create or replace function ledger_data.is_deleted(p_tenant text, p_document_id text) returns table (is_deleted boolean)
language sql stable as $$
    select latest.length = 0 from ledger_data.latest_text(p_tenant, p_document_id) latest
$$;
