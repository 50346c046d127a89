-- Which ids are one entity for a holder of these scopes. Taking the standing merges that they may see in order, each
-- puts the whole cluster of its entity_id under the id that stands for its other_id.
-- It gives a row for each id of a standing merge that is linked with these ids. `under_id` and `merge_no` say where an
-- id was put, and by which merge, when it stopped standing for its cluster.
create or replace function ledger_data.replay_merges(
    r ledger_data.reading, p_scopes text[], p_entity_ids text[], p_left_out bigint[] default '{}'
) returns table (entity_id text, canonical_id text, under_id text, merge_no bigint)
language plpgsql stable set enable_seqscan = off rows 3 as $$
declare
    v_merge_nos bigint[];
    v_ends text[];  -- of each merge in turn, its two ids
    v_ids text[];
    v_places integer[];  -- of v_ends in v_ids
    v_above integer[];  -- like v_under, but with its paths shortened
    v_under integer[];
    v_put_by bigint[];
    v_root integer;
    v_loser integer;
begin
    select array_agg(h.merge_no order by h.merge_no), array_agg(array[h.entity_id, h.other_id] order by h.merge_no)
    into v_merge_nos, v_ends
    from ledger_data.merge_history(r, p_scopes, p_entity_ids) h where h.stands and h.merge_no <> all(p_left_out);
    if v_merge_nos is null then
        return;
    end if;
    select array_agg(distinct id order by id), array_agg(place order by n) into v_ids, v_places
    from (select id, n, dense_rank() over (order by id) as place from unnest(v_ends) with ordinality e (id, n)) ends;
    v_above := array(select generate_series(1, cardinality(v_ids)));
    v_under := array_fill(null::integer, array[cardinality(v_ids)]);
    v_put_by := v_under;
    for n in 1 .. cardinality(v_places) loop
        v_loser := v_root;
        v_root := v_places[n];
        while v_above[v_root] <> v_root loop
            v_above[v_root] := v_above[v_above[v_root]];
            v_root := v_above[v_root];
        end loop;
        if n % 2 = 0 and v_loser <> v_root then
            v_above[v_loser] := v_root;
            v_under[v_loser] := v_root;
            v_put_by[v_loser] := v_merge_nos[n / 2];
        end if;
    end loop;
    for n in 1 .. cardinality(v_ids) loop
        v_root := n;
        while v_above[v_root] <> v_root loop
            v_above[v_root] := v_above[v_above[v_root]];
            v_root := v_above[v_root];
        end loop;
        entity_id := v_ids[n];
        canonical_id := v_ids[v_root];
        under_id := v_ids[v_under[n]];
        merge_no := v_put_by[n];
        return next;
    end loop;
end
$$;
