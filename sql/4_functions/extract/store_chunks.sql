-- p_spans lists [revision number, start, end, context], and replaces those revisions' chunks. Returns another
-- instance that has still to read the old ones, if there is one: then roll back.
create or replace function ledger_data.store_chunks(p_spans jsonb, p_chunking jsonb, p_flow_id text) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_revision_nos bigint[] := array(select distinct (s -> 0)::bigint from jsonb_array_elements(p_spans) s);
    v_gone bigint[];
    v_other text;
    v_new bigint[];
begin
    with gone as (
        delete from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(v_revision_nos) returning chunk_no
    )
    select array_agg(chunk_no) into v_gone from gone;
    perform ledger_data.unindex_vectors(v_tenant, 'passage', v_gone);
    select min(flow_id) into v_other from ledger_data.jobs
    where v_gone is not null and tenant_id = v_tenant and flow_id <> p_flow_id and record_nos[1] in (select unnest(v_gone))
        and (flow_id <> 'default' or queue = ledger_data.extraction_queue());
    with cut as materialized (
        select v.scopes, v.document_id, c.*,
            ledger_data.digest(ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end))
                || case when c.context is null then '' else ledger_data.digest(c.context) end
        from jsonb_array_elements(p_spans) s,
            lateral (values ((s -> 0)::bigint, (s -> 1)::integer, (s -> 2)::integer, s ->> 3))
                c (revision_no, span_start, span_end, context),
            lateral (select * from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no offset 0) v
    )
    insert into ledger_data.chunks (tenant_id, scopes, document_id, revision_no, span_start, span_end, context, digest, chunking)
    select v_tenant, cut.*, p_chunking from cut;
    v_new := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(v_revision_nos) order by 1
    );
    perform ledger_data.enqueue(v_tenant, 'index', v_gone || v_new, p_size => 500);
    return v_other;
end
$$;
call ledger_data.expose('ledger_data.store_chunks', '{ledger_worker}');
