-- The caller's documents, among which are all that pass a filter, found by whichever of its conditions leaves few. Null
-- if none does: so many pass that a search will come upon them.
create or replace function ledger_data.filtered_documents(p_tenant text, p_scopes text[], p_filter jsonb) returns text[]
language plpgsql stable as $$
declare
    c_few constant integer := 5000;
    f ledger_data.search_filter := jsonb_populate_record(null::ledger_data.search_filter, p_filter);
    v_condition text;
    v_ids text[];
begin
    foreach v_condition in array array['documents', 'since', 'metadata', 'sources'] loop
        continue when not p_filter ? v_condition;
        v_ids := array(
            select document_id from ledger_data.documents
            where v_condition = 'documents' and tenant_id = p_tenant and document_id = any(f.documents) and scopes <@ p_scopes
            union all
            select document_id from ledger_data.documents
            where v_condition = 'documents' and tenant_id = p_tenant and ledger_data.table_of(document_id) = any(f.documents)
                and ledger_data.table_of(document_id) is not null and scopes <@ p_scopes
            union all
            select document_id from ledger_data.publications
            where v_condition = 'since' and tenant_id = p_tenant and published_at >= f.since
                and published_at < coalesce(f.until, 'infinity') and published_at > '-infinity' and scopes <@ p_scopes
            union all
            select document_id from ledger_data.document_details
            where v_condition = 'metadata' and tenant_id = p_tenant and metadata @> f.metadata and scopes <@ p_scopes
            union all
            select document_id from ledger_data.documents
            where v_condition = 'sources' and tenant_id = p_tenant and source_id = any(f.sources) and scopes <@ p_scopes
            limit c_few + 1
        );
        if cardinality(v_ids) <= c_few then
            return v_ids;
        end if;
    end loop;
    return null;
end
$$;
