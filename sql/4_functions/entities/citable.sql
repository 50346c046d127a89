create or replace function ledger_data.citable(e ledger_data.entities) returns jsonb
language sql stable as $$
    select jsonb_build_object(
        'record_no', e.record_no, 'entity_id', e.entity_id, 'name', e.name, 'scopes', e.scopes, 'text', e.description,
        'is_extracted', e.extractor_version is not null, 'document_id', e.document_id,
        'revision', (select revision from ledger_data.revisions where tenant_id = e.tenant_id and record_no = e.revision_no),
        'span_start', e.span_start, 'span_end', e.span_end
    )
$$;
