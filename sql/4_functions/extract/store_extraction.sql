-- Stores what a model found in a chunk. Tenant, document, revision, scopes and state come from the chunk, and never
-- from the reply. Unless p_is_whole, the chunk is still to be read. With a null p_found there was nothing to read.
create or replace function ledger_data.store_extraction(
    p_chunk_no bigint, p_version text, p_definition jsonb, p_found jsonb, p_is_whole boolean, p_route jsonb
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_revision text;
    v_origin jsonb;
    v_event_nos bigint[];
    v_refusals jsonb;
    v_claims integer;
    v_created text[];
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_is_withdrawn boolean;
    c ledger_data.chunks;
    e ledger_data.entry;
    v_claim_nos bigint[];
begin
    select * into c from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no;
    -- In the order that an erasure takes them, and then the chunk again, in case one came first.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = c.document_id for key share;
    v_is_withdrawn := exists (select from ledger_data.origin_withdrawal(v_tenant, c.document_id, p_version));
    perform from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no for no key update;
    if not found then
        return;
    elsif v_is_withdrawn then
        update ledger_data.unread_chunks set is_queued = not p_is_whole
        where tenant_id = v_tenant and chunk_no = p_chunk_no and flow_id = v_route.flow_id;
        return;
    end if;
    delete from ledger_data.unread_chunks
    where p_is_whole and tenant_id = v_tenant and chunk_no = p_chunk_no and flow_id = v_route.flow_id;
    if p_found is null then
        return;
    end if;
    select revision into v_revision from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no;
    v_origin := jsonb_build_object(
        'source_document_id', c.document_id, 'source_revision', v_revision, 'extractor_version', p_version,
        'policy_scope', c.scopes
    );
    e := ledger_data.open_entry(v_tenant, 'extract');
    insert into ledger_data.extractors values (e.*, '{}', default, default, p_version, p_definition)
    on conflict (tenant_id, version) do nothing;

    with written as (
        insert into ledger_data.events
        select e.*, c.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), g.event_id, c.document_id,
            c.revision_no, g.type, g.time, g.participants, g.description, g.span_start, g.span_end, p_version
        from jsonb_to_recordset(p_found -> 'events') g (
            event_id text, type text, time timestamptz, participants text[], description text, span_start integer,
            span_end integer
        )
        order by g.event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array_agg(record_no) into v_event_nos from written;
    perform ledger_data.enqueue(v_tenant, 'project', v_event_nos);
    perform ledger_data.add_entities(
        (select jsonb_agg(item || v_origin) from jsonb_array_elements(p_found -> 'entities') item), 'extract', null
    );
    select count(*) filter (where status <> 'refused'), array_agg(id) filter (where status = 'created'),
        coalesce(jsonb_agg(jsonb_build_object('reason', reason)) filter (where status = 'refused'), '[]')
    into v_claims, v_created, v_refusals
    from ledger_data.append_claims(
        (select jsonb_agg(item || v_origin || p_route) from jsonb_array_elements(p_found -> 'claims') item), 'extract', null
    );
    v_claim_nos := array(
        select record_no from ledger_data.claims
        where tenant_id = v_tenant and claim_id = any(v_created) and grounding = 'found' order by 1
    );
    perform ledger_data.deliver(v_tenant, v_route, v_claim_nos);

    insert into ledger_data.extractions
    select e.*, c.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), c.document_id, c.digest, p_version,
        v_revision, c.span_start, c.span_end, v_claims, (p_found -> 'refusals') || v_refusals
    where p_is_whole
    on conflict do nothing;
end
$$;
call ledger_data.expose('ledger_data.store_extraction', '{ledger_worker}');
