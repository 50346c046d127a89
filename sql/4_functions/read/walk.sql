create or replace function ledger.walk(
    of_entity text, predicates text[] default null, direction text default 'out', max_depth integer default 3,
    valid_at timestamptz default null, known_at timestamptz default null, max_rows integer default 1000
) returns table (
    depth integer, from_id text, entity_id text, name text, subject_id text, predicate text, object_id text,
    claim_ids text[], path text[], cut_short boolean, is_contested boolean
)
language plpgsql set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, 0);
    v_direction text := coalesce(direction, 'out');
    v_frontier text[] := array(select id from ledger_data.canonical(r, of_entity));
    v_paths jsonb := jsonb_build_object(coalesce(v_frontier[1], ''), v_frontier);  -- to each entity reached so far
    v_taken jsonb := '{}';  -- the facts already followed
    v_room integer := coalesce(max_rows, 1000);
    v_level jsonb;
    v_hops jsonb := '[]';
    v_cut_short boolean := false;
begin
    if v_direction not in ('out', 'in', 'both') then
        raise sqlstate 'LG001' using message = 'The direction must be out, in or both.';
    end if;
    -- One level more than asked for, to learn whether the walk was cut short.
    for v_depth in 1..least(coalesce(max_depth, 3), 1000) + 1 loop
        select jsonb_agg(to_jsonb(hop) order by hop.from_id collate "C", hop.to_id collate "C", hop.fact_id) into v_level
        from (
            select * from (
                select distinct on ((h.fact).fact_id) v_depth as depth, h.from_id, h.to_id, (h.fact).fact_id,
                    (h.fact).subject_id, (h.fact).predicate, (h.fact).object_id, (h.fact).claim_ids, (h.fact).is_contested,
                    (v_paths -> h.from_id) || to_jsonb(h.to_id) as path
                from ledger_data.hops(r, v_frontier, predicates, v_direction) h
                where not v_taken ? (h.fact).fact_id
                order by (h.fact).fact_id, h.direction desc
            ) fresh
            order by fresh.from_id collate "C", fresh.to_id collate "C", fresh.fact_id
            limit greatest(v_room, 0)::bigint + 1
        ) hop;
        exit when v_level is null;
        v_cut_short := v_depth > coalesce(max_depth, 3) or jsonb_array_length(v_level) > v_room;
        exit when v_depth > coalesce(max_depth, 3);
        v_hops := v_hops || case when v_cut_short then v_level - -1 else v_level end;
        exit when v_cut_short;
        v_room := v_room - jsonb_array_length(v_level);
        v_taken := v_taken || (select jsonb_object_agg(hop ->> 'fact_id', true) from jsonb_array_elements(v_level) hop);
        -- Each entity is left from only once, which is what makes cycles safe.
        select array_agg(distinct hop ->> 'to_id'), v_paths || coalesce(jsonb_object_agg(hop ->> 'to_id', hop -> 'path'), '{}')
        into v_frontier, v_paths
        from jsonb_array_elements(v_level) hop where not v_paths ? (hop ->> 'to_id');
        exit when v_frontier is null;
    end loop;
    return query
    select h.depth, h.from_id, h.to_id, coalesce(e.name, h.to_id), h.subject_id, h.predicate, h.object_id, h.claim_ids,
        h.path, v_cut_short, h.is_contested
    from rows from (jsonb_to_recordset(v_hops) as (
        depth integer, from_id text, to_id text, subject_id text, predicate text, object_id text, claim_ids text[],
        path text[], is_contested boolean
    )) with ordinality h
    left join ledger_data.entity_record(r, r.scopes, h.to_id) e on true
    order by h.ordinality;
end
$$;
comment on function ledger.walk is
    'Follows facts from an entity, breadth first. One row for each fact followed; cut_short says that more lay beyond.';
call ledger_data.expose('ledger.walk', '{public}');
