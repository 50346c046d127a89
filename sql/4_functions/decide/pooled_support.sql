-- For each claim of one value, scopes and polarity: the support of the claims whose windows overlap its own, or as much
-- of it as reaches p_accept_at.
-- Windows are taken in order of start, so evidence that has ended before one is unlinked for all that follow.
create or replace function ledger_data.pooled_support(
    p_windows tstzrange[], p_witnesses text[], p_strengths float8[], p_accept_at float8
) returns float8[]
language plpgsql immutable as $$
declare
    v_spans tstzrange[];
    v_witnesses text[];
    v_strengths float8[];
    v_next integer[];
    v_met_witnesses text[];
    v_met_strengths float8[];
    v_supports float8[] := array_fill(0, array[cardinality(p_windows)]);
    v_support float8;
    v_met integer;
    v_last integer;
    i integer;
    w record;
begin
    -- What one witness says again and again with one strength is one piece of evidence.
    select array_agg(span order by place), array_agg(witness order by place), array_agg(strength order by place),
        array_agg(place order by place)
    into v_spans, v_witnesses, v_strengths, v_next
    from (
        select *, row_number() over (order by span, strength desc, witness collate "C") as place from (
            select witness, strength, unnest(range_agg(span)) as span
            from unnest(p_windows, p_witnesses, p_strengths) c (span, witness, strength) group by 1, 2
        ) pieces
    ) placed;
    -- v_next[i + 1] is the piece after piece i, and v_next[1] the first.
    v_next := v_next || cardinality(v_next) + 1;
    for w in select span, array_agg(n) as claims from unnest(p_windows) with ordinality u (span, n) group by 1 order by 1 loop
        v_met_witnesses := '{}';
        v_met_strengths := '{}';
        v_met := 0;
        v_last := 0;
        loop
            i := v_next[v_last + 1];
            exit when v_spans[i] >> w.span is not false;
            if v_spans[i] << w.span then
                v_next[v_last + 1] := v_next[i + 1];
                continue;
            end if;
            v_last := i;
            v_met := v_met + 1;
            v_met_witnesses[v_met] := v_witnesses[i];
            v_met_strengths[v_met] := v_strengths[i];
            -- Adding up only at each power of two keeps the work in step with the pieces.
            exit when v_met & (v_met - 1) = 0 and ledger_data.support(v_met_witnesses, v_met_strengths) >= p_accept_at;
        end loop;
        v_support := ledger_data.support(v_met_witnesses, v_met_strengths);
        foreach i in array w.claims loop
            v_supports[i] := v_support;
        end loop;
    end loop;
    return v_supports;
end
$$;
