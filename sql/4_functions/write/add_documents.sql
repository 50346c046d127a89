-- Each document id may stand only once in p_rows. With a p_route the revisions go on into a flow, even those that
-- were already stored.
create or replace function ledger_data.add_documents(
    p_rows jsonb, p_actor text, p_recorded_at timestamptz, p_hold_reverts boolean default false,
    p_route jsonb default null
) returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_given ledger_data.incoming_document[] := ledger_data.incoming_documents(p_rows);
    v_barred jsonb := ledger_data.blind_refusals(v_tenant, p_rows);
    v_outcomes ledger_data.outcome[] := array(
        select o::ledger_data.outcome from ledger_data.document_outcomes(e, v_given, p_hold_reverts, v_barred) o
    );
    v_wanted integer := (select count(*) from unnest(v_outcomes) where status = 'created');
    v_new integer;
    v_published bigint[];
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_revision_nos bigint[];
    v_fresh_nos bigint[];
    v_created int8multirange;
begin
    -- Sorted, so that two writers of the same documents wait for each other instead of deadlocking.
    with written as (
        insert into ledger_data.documents
        select e.*, (g).policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), (g).document_id, (g).source_id,
            (g).kind, (g).renamed_from
        from (select unnest(v_given) as g, unnest(v_outcomes) as o) paired
        where (o).status = 'created'
        order by (g).document_id
        on conflict (tenant_id, document_id) do nothing
        returning record_no
    )
    select count(*) into v_new from written;
    if v_new < v_wanted then
        -- A further publication changes the states of claims, and the document may have just come from another writer.
        perform ledger_data.take_lock(v_tenant, 'decide');
        v_barred := ledger_data.blind_refusals(v_tenant, p_rows);
        select array_agg(o::ledger_data.outcome) into v_outcomes
        from ledger_data.document_outcomes(e, v_given, p_hold_reverts, v_barred) o;
    end if;
    v_given := array(
        select g from (select unnest(v_given) as g, unnest(v_outcomes) as o) paired
        where (o).status in ('created', 'present')
    );
    v_created := ledger_data.number_set(array(select line from unnest(v_outcomes) where status = 'created'));
    perform ledger_data.note_scope_set(e, scopes) from (select distinct policy_scope from unnest(v_given)) s (scopes);

    with unstored as materialized (
        select g.*, convert_to(g.text, 'UTF8') as body from unnest(v_given) g
        where v_created @> g.line::bigint and not exists (
            select from ledger_data.revisions
            where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
        )
    )
    insert into ledger_data.revisions
    select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, revision, length(text),
        ledger_data.marks(body), body, page_starts
    from unstored;

    with written as (
        insert into ledger_data.publications
        with shown as materialized (
            select g.policy_scope, g.document_id, g.published_at, g.claim_ids, g.utc_offset, v.record_no, (
                select is_stored from ledger_data.last_list_is_stored(v_tenant, g.document_id) where g.claim_ids is not null
            ) as previous_is_stored
            from unnest(v_given) g, lateral (
                select record_no from ledger_data.revisions
                where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
            ) v
            where v_created @> g.line::bigint
        )
        select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, record_no,
            coalesce(published_at, e.recorded_at), published_at is not null, claim_ids, utc_offset, previous_is_stored
        from shown
        returning record_no
    )
    select array_agg(record_no) into v_published from written;

    with changed as materialized (
        select g.policy_scope, g.document_id, g.revision, new.*
        from unnest(v_given) g
        left join ledger_data.revision_details(v_tenant, g.document_id, g.revision) old on true,
            lateral (
                select coalesce(g.title, old.title) as title, coalesce(g.uri, old.uri) as uri,
                    coalesce(g.metadata, old.metadata) as metadata, coalesce(g.read_from, old.read_from) as read_from
            ) new
        where (new.title, new.uri, new.metadata, new.read_from) is distinct from (old.title, old.uri, old.metadata, old.read_from)
    )
    insert into ledger_data.document_details
    select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, revision, title, uri, metadata,
        read_from
    from changed;
    perform ledger_data.note_documents(e);
    perform ledger_data.enqueue_titles(e, array(select document_id from unnest(v_given)));

    select array_agg(v.record_no), array_agg(v.record_no) filter (where v.entry_no = e.entry_no)
    into v_revision_nos, v_fresh_nos
    from unnest(v_given) g, lateral (
        select * from ledger_data.revisions
        where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
    ) v
    where g.kind = 'document';
    perform ledger_data.deliver(v_tenant, v_route, v_revision_nos);
    -- Search needs chunks, whether or not a flow does.
    if v_route.to_cut is not true then
        perform ledger_data.enqueue_cutting(v_tenant, v_fresh_nos);
    end if;
    if v_new < v_wanted then
        perform ledger_data.renew(v_tenant, p_actor, v_published);
    end if;
    return query select * from unnest(v_outcomes);
end
$$;
call ledger_data.expose('ledger_data.add_documents', '{ledger_service}');
