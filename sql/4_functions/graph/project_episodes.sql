-- Episodes, events and mentions. Claims that belong to no recorded event hang on an event of type `publication`,
-- which takes its revision's number. An episode is in the graph while it contains an event.
create or replace function ledger_data.project_episodes(
    r ledger_data.reading, a ledger_data.audiences, p_claims ledger_data.claims[], p_standing bigint[],
    p_events ledger_data.events[], p_entities jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_event integer := _label_id(a.graph_name, 'Event');
    v_episode integer := _label_id(a.graph_name, 'Episode');
    v_revision_nos bigint[] := array(
        select revision_no from unnest(p_claims) union select revision_no from unnest(p_events)
    );
    v_standing int8multirange := ledger_data.number_set(p_standing);
    -- For each entity with merges, the ids that it may have had. Once for the entity, and not for each of its ids.
    v_earlier jsonb := (
        select jsonb_object_agg(root.id, ledger_data.ever_known_as(r, array[root.id]))
        from (
            select distinct c.id
            from jsonb_object_keys(p_entities) given, ledger_data.was_merged(r, r.scopes, given) m, ledger_data.canonical(r, m.id) c
            where r.merges_no is not null
        ) root
    );
    v_mentions record;
begin
    with events as (
        delete from "Event" where id = any(array(
            select _graphid(v_event, n) from unnest(v_revision_nos) n
            union all select _graphid(v_event, record_no) from unnest(p_events)
        ))
        returning id
    ), involves as (
        delete from "INVOLVES" where start_id = any(array(select id from events))
    ), contains as (
        delete from "CONTAINS" where end_id = any(array(select id from events))
    )
    delete from "Episode" where id = any(array(select _graphid(v_episode, n) from unnest(v_revision_nos) n));

    with touched as materialized (
        select record_no, revision_no, event_id, type, time,
            array(select distinct c.id from unnest(participants) participant, ledger_data.canonical(r, participant) c) as entity_ids,
            not exists (select from ledger_data.origin_withdrawal(a.tenant_id, document_id, extractor_version)) as is_recorded
        from unnest(p_events)
        union all
        select v.record_no, v.record_no, ledger_data.episode_id(v.document_id, v.revision), 'publication',
            (select min(published_at) from ledger_data.publications where tenant_id = a.tenant_id and revision_no = v.record_no),
            '{}', false
        from ledger_data.revisions v where v.tenant_id = a.tenant_id and v.record_no = any(v_revision_nos)
    ), events as materialized (
        select _graphid(v_event, record_no) as id, * from touched
        where is_recorded or exists (select from "REFERENCES" where start_id = _graphid(v_event, record_no) offset 0)
    ), new_events as (
        insert into "Event"
        select id, agtype_in(json_strip_nulls(json_build_object('id', event_id, 'type', type, 'time', time))::text::cstring) from events
    ), involves as (
        insert into "INVOLVES" (start_id, end_id)
        select id, _graphid(v_entity, (p_entities -> entity_id)::bigint) from events, unnest(entity_ids) entity_id
    )
    insert into "CONTAINS" (start_id, end_id) select _graphid(v_episode, revision_no), id from events;

    with revisions as materialized (
        select record_no, document_id, revision from ledger_data.revisions
        where tenant_id = a.tenant_id and record_no = any(v_revision_nos)
    )
    insert into "Episode"
    select _graphid(v_episode, v.record_no), agtype_in(json_build_object(
        'id', ledger_data.episode_id(v.document_id, v.revision), 'document_id', v.document_id, 'revision', v.revision
    )::text::cstring)
    from revisions v
    where exists (select from "CONTAINS" where start_id = _graphid(v_episode, v.record_no) offset 0);

    with mentions as materialized (
        select revision_no, (p_entities -> ever.id)::bigint as vertex_no,
            -- A mention that these claims no longer make may still be made by others.
            bool_or(stands and ever.id = c.id) or ledger_data.mentions(r, document_id, revision_no, ever.id) as is_wanted
        from (
            select document_id, revision_no, unnest(array[subject_id, object_id]) as id, v_standing @> record_no as stands
            from unnest(p_claims)
            union
            select document_id, revision_no, unnest(participants), false from unnest(p_events)
        ) m, ledger_data.canonical(r, m.id) c,
            lateral (select m.id union all select jsonb_array_elements_text(v_earlier -> c.id)) ever (id)
        where m.id is not null
        group by document_id, revision_no, ever.id
    )
    select array_agg(revision_no) as revision_nos, array_agg(vertex_no) as vertex_nos, array_agg(is_wanted) as wanted
    into v_mentions from mentions;

    -- A statement of its own, since Citus refuses `ctid` beside its tables.
    with pairs as (
        select episode, entity, is_wanted, edge.place
        from (
            select _graphid(v_episode, revision_no) as episode, _graphid(v_entity, vertex_no) as entity, is_wanted
            from unnest(v_mentions.revision_nos, v_mentions.vertex_nos, v_mentions.wanted) u (revision_no, vertex_no, is_wanted)
        ) m
        -- Asked for in order, or the planner may take the index of ends, and read all the mentions of a hub.
        left join lateral (
            select start_id, end_id, ctid as place from "MENTIONS"
            where (start_id, end_id) >= (episode, entity) order by start_id, end_id limit 1
        ) edge on start_id = episode and end_id = entity
    ), unwanted as (
        delete from "MENTIONS" where ctid = any(array(select place from pairs where not is_wanted and place is not null))
    )
    insert into "MENTIONS" (start_id, end_id) select episode, entity from pairs where is_wanted and place is null;
end
$$;
