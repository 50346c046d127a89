-- Facts, their versions, and the edges to and from them. Returns the numbers of the claims that stand.
-- A fact with claims in p_kept keeps their versions, and the edges that have their numbers.
create or replace function ledger_data.project_lineage(
    r ledger_data.reading, a ledger_data.audiences, p_claim_nos bigint[], p_versions ledger_data.projected_version[],
    p_kept ledger_data.kept_claim[], p_entities jsonb, p_sources jsonb
) returns bigint[]
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_source integer := _label_id(a.graph_name, 'Source');
    v_event integer := _label_id(a.graph_name, 'Event');
    v_fact integer := _label_id(a.graph_name, 'Fact');
    v_version integer := _label_id(a.graph_name, 'FactVersion');
    v_has_version integer := _label_id(a.graph_name, 'HAS_VERSION');
    v_latest integer := _label_id(a.graph_name, 'LATEST');
    v_supported_by integer := _label_id(a.graph_name, 'SUPPORTED_BY');
    v_about integer := _label_id(a.graph_name, 'ABOUT');
    v_references integer := _label_id(a.graph_name, 'REFERENCES');
    v_staying ag_catalog.graphid[] := array(select _graphid(v_fact, fact_no) from unnest(p_kept) group by fact_no);
    v_unlinked ag_catalog.graphid[];
    v_sharing ledger_data.kept_claim[] := '{}';
    v_standing bigint[];
begin
    if p_kept <> '{}' then
        -- With `is true`, each list is hashed once instead of being joined.
        delete from "ABOUT" where start_id = any(v_staying)
            and id in (select _graphid(v_about, 2 * n + side) from unnest(p_claim_nos) n, generate_series(0, 1) side) is true;
        with deleted as (
            delete from "REFERENCES" where end_id = any(v_staying)
                and id in (select _graphid(v_references, n) from unnest(p_claim_nos) n) is true
            returning start_id
        )
        select array_agg(start_id) into v_unlinked from deleted;
        v_sharing := ledger_data.sharing_claims(a.tenant_id, p_kept, p_claim_nos, p_entities);
    end if;
    with facts as (
        delete from "Fact" where id = any(array(select _graphid(v_fact, n) from unnest(p_claim_nos) n)) returning id
    ), whole as (
        select id from facts except select unnest(v_staying)
    ), versions as (
        delete from "FactVersion" where id = any(array(select _graphid(v_version, n) from unnest(p_claim_nos) n))
        returning id
    ), has_version as (
        delete from "HAS_VERSION"
        where start_id = any(array(select id from whole)) or end_id = any(array(select id from versions))
    ), latest as (
        delete from "LATEST"
        where start_id = any(array(select id from facts)) or end_id = any(array(select id from versions))
    ), about as (
        delete from "ABOUT" where start_id = any(array(select id from whole))
    ), supported_by as (
        delete from "SUPPORTED_BY" where start_id = any(array(select id from versions))
    )
    delete from "REFERENCES" where end_id = any(array(select id from whole));

    -- Rows that come in order fill an index's pages, where others leave them half empty.
    with facts as materialized (
        select fact_no, fact_id, subject_id, predicate, is_contested from ledger_data.graph_facts
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos)
    ), versions as materialized (
        select * from unnest(p_versions) order by version_no
    ), standing as materialized (
        select v.fact_no, v.version_no, c.*
        from (
            select fact_no, version_no, claim_nos from versions
            union all
            select fact_no, null, array[claim_no] from unnest(v_sharing)
        ) v, lateral (
            select c.record_no, coalesce(s.id, c.subject_id) as subject_id, coalesce(o.id, c.object_id) as object_id,
                c.source_id, coalesce((
                    select record_no from ledger_data.events
                    where c.event_id is not null and tenant_id = a.tenant_id and event_id = c.event_id and scopes <@ c.scopes
                ), c.revision_no) as event_no
            from ledger_data.claims c
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            where c.tenant_id = a.tenant_id and c.record_no = any(v.claim_nos) offset 0
        ) c
    ), new_facts as (
        insert into "Fact"
        -- From a row, since json_build_object looks up the type of every key as well.
        select _graphid(v_fact, fact_no), agtype_in(to_json(p)::text::cstring)
        from facts, lateral (select fact_id as id, subject_id, predicate, is_contested) p
    ), new_versions as (
        insert into "FactVersion"
        select _graphid(v_version, version_no), agtype_in(json_strip_nulls(to_json(p))::text::cstring)
        from versions, lateral (
            select version_id as id, object_id,
                -- AGE's integers have 64 bits; with an exponent it reads a float.
                case when jsonb_typeof(value) = 'number' and value::text ~ '^-?\d{19,}$'
                    then (value::text || 'e0')::json else value::json end as value,
                unit, is_denial, valid_from, valid_to, scopes, status, confidence, ttl_days, claim_ids
        ) p
    ), has_version as (
        insert into "HAS_VERSION"
        select _graphid(v_has_version, version_no), _graphid(v_fact, fact_no), _graphid(v_version, version_no) from versions
    ), latest as (
        insert into "LATEST"
        select _graphid(v_latest, version_no), _graphid(v_fact, fact_no), _graphid(v_version, version_no) from versions
        where is_latest
    ), supported_by as (
        -- Edges take the number of a claim that makes them, which is quicker than AGE's own sequence. Between the
        -- jobs of one unmerge two edges may share it, and AGE 1.5 does not mind.
        insert into "SUPPORTED_BY"
        select _graphid(v_supported_by, min(record_no)), _graphid(v_version, version_no),
            _graphid(v_source, (p_sources -> source_id)::bigint)
        from standing where version_no is not null group by version_no, source_id order by version_no
    ), about as (
        insert into "ABOUT"
        select _graphid(v_about, min(2 * record_no + side)), _graphid(v_fact, fact_no),
            _graphid(v_entity, (p_entities -> id)::bigint)
        from (
            select fact_no, record_no, subject_id as id, 0 as side from standing
            union all
            select fact_no, record_no, object_id, 1 from standing where object_id is not null
        ) ends
        where p_kept = '{}' or p_entities ? id and not exists (
            -- Asked for in order, or the planner may take the index of ends, and read all the edges of a hub.
            select from (select _graphid(v_fact, fact_no), _graphid(v_entity, (p_entities -> ends.id)::bigint)) pair (fact, entity),
                lateral (
                    select start_id, end_id from "ABOUT" where (start_id, end_id) >= (fact, entity) order by start_id, end_id limit 1
                ) edge
            where start_id = fact and end_id = entity offset 0
        )
        group by fact_no, id
        order by fact_no
    ), refers as (
        insert into "REFERENCES"
        select _graphid(v_references, min(record_no)), _graphid(v_event, event_no), _graphid(v_fact, fact_no)
        from standing where version_no is not null or _graphid(v_event, event_no) = any(v_unlinked)
        group by fact_no, event_no
        having p_kept = '{}' or not exists (
            select from "REFERENCES" where start_id = _graphid(v_event, event_no) and end_id = _graphid(v_fact, fact_no) offset 0
        )
        order by fact_no
    )
    select array_agg(record_no) into v_standing from standing;
    return v_standing;
end
$$;
