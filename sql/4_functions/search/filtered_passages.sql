-- Chunks among which are all that pass a filter, found by whichever of its conditions leaves few. Null if none does:
-- so many pass that a search will come upon them.
create or replace function ledger_data.filtered_passages(p_filter jsonb) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    c_few constant integer := 5000;
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    f ledger_data.search_filter := jsonb_populate_record(null::ledger_data.search_filter, p_filter);
    v_condition text;
    v_ids text[];
begin
    foreach v_condition in array array['documents', 'since', 'metadata', 'sources'] loop
        continue when not p_filter ? v_condition;
        v_ids := array(
            select document_id from ledger_data.documents
            where v_condition = 'documents' and tenant_id = v_tenant and document_id = any(f.documents) and scopes <@ v_scopes
            union all
            select document_id from ledger_data.documents
            where v_condition = 'documents' and tenant_id = v_tenant and ledger_data.table_of(document_id) = any(f.documents)
                and ledger_data.table_of(document_id) is not null and scopes <@ v_scopes
            union all
            select document_id from ledger_data.publications
            where v_condition = 'since' and tenant_id = v_tenant and published_at >= f.since
                and published_at < coalesce(f.until, 'infinity') and published_at > '-infinity' and scopes <@ v_scopes
            union all
            select document_id from ledger_data.document_details
            where v_condition = 'metadata' and tenant_id = v_tenant and metadata @> f.metadata and scopes <@ v_scopes
            union all
            select document_id from ledger_data.documents
            where v_condition = 'sources' and tenant_id = v_tenant and source_id = any(f.sources) and scopes <@ v_scopes
            limit c_few + 1
        );
        if cardinality(v_ids) <= c_few then
            return array(
                select c.chunk_no from ledger_data.revisions v, lateral (
                    select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = v.record_no offset 0
                ) c
                where v.tenant_id = v_tenant and v.document_id = any(v_ids)
            );
        end if;
    end loop;
    return null;
end
$$;
call ledger_data.expose('ledger_data.filtered_passages', '{ledger_analyst, ledger_service, ledger_worker}');
