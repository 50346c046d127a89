-- Rows as `add_documents` takes them, with their defaults and the names of their revisions.
create or replace function ledger_data.incoming_documents(p_rows jsonb) returns ledger_data.incoming_document[]
language plpgsql stable as $$
begin
    return array(
        select (
            line, document_id, source_id, coalesce(kind, 'document'), ledger_data.scope_set(policy_scope), text,
            'sha256:' || encode(sha256(convert_to(text, 'UTF8')), 'hex'), title, uri, metadata, published_at,
            page_starts, claim_ids, utc_offset, read_from, renamed_from
        )::ledger_data.incoming_document
        from jsonb_populate_recordset(null::ledger_data.incoming_document, p_rows)
    );
end
$$;
