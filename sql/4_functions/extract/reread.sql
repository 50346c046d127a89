-- Queues the chunks that the caller sees, of each document's latest publication, that were read under some vocabulary
-- other than this one. Its digest is how a version ends: see `is_same_reader`. Returns how many.
-- What an instance of a flow has read is left to it.
create or replace function ledger_data.reread(p_ending text, p_document_ids text[], p_is_dry_run boolean) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger.scopes();
    v_batch record;
    v_count integer := 0;
begin
    for v_batch in
        select read.gleanings, array_agg(c.chunk_no) as chunk_nos
        from ledger_data.documents d,
            ledger_data.origin_stands(v_tenant, d.document_id),
            lateral (
                select revision_no from ledger_data.publications where tenant_id = v_tenant and document_id = d.document_id
                order by published_at desc, record_no desc limit 1
            ) p,
            lateral (select * from ledger_data.chunks where tenant_id = v_tenant and revision_no = p.revision_no offset 0) c,
            lateral (
                select max((e.definition -> 'gleanings')::integer) as gleanings,
                    bool_or(coalesce(substring(e.version from '\+[0-9a-f]{8}$'), '') = p_ending) as is_done
                from ledger_data.extractions x
                join ledger_data.extractors e on e.tenant_id = v_tenant and e.version = x.extractor_version
                where x.tenant_id = v_tenant and x.document_id = c.document_id and x.chunk_digest = c.digest
                    -- An instance with an endpoint of its own may have it to keep its texts from the default one.
                    and not e.definition ? 'endpoint'
            ) read
        where d.tenant_id = v_tenant and d.scopes <@ v_scopes and not read.is_done and not exists (
                select from ledger_data.claims
                where tenant_id = v_tenant and document_id = d.document_id and flow_id <> 'default' offset 0
            )
            and (p_document_ids is null or d.document_id = any(p_document_ids))
        group by read.gleanings
    loop
        v_count := v_count + cardinality(v_batch.chunk_nos);
        continue when p_is_dry_run;
        perform ledger_data.enqueue_extraction(v_tenant, ledger_data.as_route(jsonb_build_object(
            'flow_id', 'default', 'settings', jsonb_build_object('gleanings', v_batch.gleanings, 'reread', true)
        )), v_batch.chunk_nos);
    end loop;
    return v_count;
end
$$;
call ledger_data.expose('ledger_data.reread', '{ledger_service}');
