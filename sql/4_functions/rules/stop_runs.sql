-- Rule 2: gives each run of one fact its endings, by the searches that `lanes` asks for.
-- The searches go in order of rising bar, so a run that is too low for one is too low for all that follow. Two arrays
-- of links, which are shortened as they are used, lead past such runs and past the searcher's own side.
create or replace function ledger_data.stop_runs(p_runs ledger_data.run[]) returns ledger_data.run[]
language plpgsql stable as $$
declare
    v_some_key uuid := (p_runs[1]).known.value_key;
    -- The runs that stand in the lanes, lane by lane and in order of start.
    v_sides integer[];
    v_heights timestamptz[];
    v_starts timestamptz[];
    v_ends timestamptz[];
    v_ids text[];
    v_denies boolean[];
    v_past_low integer[];
    v_past_side integer[];
    v_searches ledger_data.lane_search[];
    v_found ledger_data.ending[];
    s ledger_data.lane_search;
    i integer;
    j integer;
begin
    with runs as (
        select n, (u).known, (u).is_firm, k.claim_id, k.is_denial,
            dense_rank() over (order by k.value_key, k.is_denial)::integer as side,
            bool_or(k.value_key <> v_some_key) over () as has_rivals,
            bool_or(k.stance = 'denied') over value as is_denied, bool_or(k.stance = 'implied') over value as is_closed
        from (select unnest(p_runs) as u, generate_subscripts(p_runs, 1) as n) numbered, lateral (select (u).known.*) k
        where k.stands and (u).endings is null
        window value as (partition by k.value_key)
    ), placed as (
        select n, claim_id, is_denial, side, l.is_looking, l.at, l.height, l.until, l.cause, l.lane,
            count(*) filter (where not l.is_looking) over (
                order by l.lane collate "C", l.at, l.is_looking desc, claim_id collate "C", n rows unbounded preceding
            )::integer as place
        from runs, ledger_data.lanes(known, is_firm, has_rivals, is_denied, is_closed) l
    ), bounded as (
        select *, max(place) over (partition by lane collate "C") as lane_end from placed
    )
    select
        array_agg(side order by place) filter (where not is_looking),
        array_agg(height order by place) filter (where not is_looking),
        array_agg(at order by place) filter (where not is_looking),
        array_agg(until order by place) filter (where not is_looking),
        array_agg(claim_id order by place) filter (where not is_looking),
        array_agg(is_denial order by place) filter (where not is_looking),
        array_agg(place + 1 order by place) filter (where not is_looking),
        array_agg((n, side, place + 1, lane_end, height, until, cause)::ledger_data.lane_search order by height)
            filter (where is_looking and place < lane_end)
    into v_sides, v_heights, v_starts, v_ends, v_ids, v_denies, v_past_low, v_searches
    from bounded;
    v_past_side := v_past_low;
    foreach s in array coalesce(v_searches, '{}') loop
        i := s.first_place;
        v_found := null;
        while i <= s.last_place and v_starts[i] < s.until loop
            if v_heights[i] < s.bar then
                j := v_past_low[i];
                if v_heights[j] < s.bar then
                    v_past_low[i] := v_past_low[j];
                end if;
            elsif v_sides[i] = s.side then
                j := v_past_side[i];
                if v_heights[j] < s.bar then
                    v_past_side[i] := v_past_low[j];
                elsif v_sides[j] = s.side then
                    v_past_side[i] := v_past_side[j];
                end if;
            else
                v_found := v_found || (
                    tstzrange(v_starts[i], nullif(v_ends[i], 'infinity')), v_ids[i], s.cause,
                    case when v_denies[i] then 'ended' else 'overtaken' end
                )::ledger_data.ending;
                exit when v_ends[i] >= s.until;
                j := i + 1;
            end if;
            i := j;
        end loop;
        if v_found is not null then
            p_runs[s.run_no].endings := (p_runs[s.run_no]).endings || v_found;
        end if;
    end loop;
    return p_runs;
end
$$;
