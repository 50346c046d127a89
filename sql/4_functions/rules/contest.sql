-- Rules 5 and 6: decides between the sides of one fact, which come best first.
create or replace function ledger_data.contest(p_sides ledger_data.weighed_side[]) returns setof ledger_data.weighed_side
language plpgsql stable rows 1 as $$
declare
    -- The sides so far, so that a value and its denial can find each other.
    v_keys uuid[];
    v_ranks ledger_data.side_rank[];
    v_has_denials boolean := cardinality(p_sides) > 1 and exists (select from unnest(p_sides) where (rank).is_denial);
    v_key uuid;
    v_above integer;
    v_against float8[];
    v_winner ledger_data.weighed_side;
    s ledger_data.weighed_side;
begin
    foreach s in array p_sides loop
        if s.status is not null then
            return next s;
            continue;
        end if;
        if v_has_denials then
            v_key := (s.claims[1]).known.value_key;
            v_above := array_position(v_keys, v_key);
            v_keys := v_keys || v_key;
            v_ranks := v_ranks || s.rank;
        end if;
        if v_above is not null then
            s.status := case when (s.rank).is_denial then 'overruled' else 'denied' end;
            s.opponent := v_ranks[v_above];
        elsif (s.rank).is_denial then
            s.status := 'upheld';
        elsif v_winner.status is null then
            v_winner := s;
            v_winner.status := 'current';
            continue;
        elsif (s.rank).is_to_come and not (v_winner.rank).is_to_come then
            s.status := 'future';
        else
            s.status := 'conflict';
            s.opponent := v_winner.rank;
        end if;
        if s.opponent = v_winner.rank and s.status in ('conflict', 'overruled') then
            if v_against is null then
                v_winner.opponent := s.rank;
            end if;
            v_against := v_against || -(s.rank).doubt;
        end if;
        return next s;
    end loop;
    if v_winner.status is not null then
        v_winner.is_contested := v_winner.is_contested or v_against is not null;
        v_winner.belief := case when v_against is null then v_winner.score
            else ledger_data.belief(-(v_winner.rank).doubt, v_against) end;
        return next v_winner;
    end if;
end
$$;
