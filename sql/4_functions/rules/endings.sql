-- Rule 2: when, and by which other claim, each open-ended claim of one fact is ended.
-- Each way to end a claim is a lane. Walking a lane from its latest date, the possible enders pile up with the
-- earliest on top, so a claim usually finds its own in one step and a long history does not cost its square.
create or replace function ledger_data.endings(p_claims ledger_data.known_claim[]) returns ledger_data.ending[]
language plpgsql stable as $$
declare
    v_endings ledger_data.ending[] := array_fill(null::ledger_data.ending, array[cardinality(p_claims)]);
    v_lane text;
    v_top integer;
    v_enders ledger_data.known_claim[];
    v_dates timestamptz[];
    v_next_rival integer[];  -- the nearest ender below with another value
    v_ender ledger_data.known_claim;
    i integer;
    m record;
begin
    for m in
        select c.n::integer, c.claim, mark.*
        from (select unnest(p_claims) as claim, generate_subscripts(p_claims, 1) as n) c,
            lateral (select (c.claim).*) k,
            lateral (values
                (true, false, 'to ' || k.value_key, k.valid_to),
                (true, true, 'from', k.valid_from),
                (true, true, 'said ' || k.source_id, case when k.valid_from is null then k.start_at end),
                (false, false, 'to ' || k.value_key, k.start_at),
                (false, true, 'from', case when k.valid_from_precision in ('year', 'month')
                    then (k.start_at at time zone 'UTC' + ('1 ' || k.valid_from_precision)::interval)
                        at time zone 'UTC' - interval '1 microsecond'
                    else k.start_at end),
                (false, true, 'said ' || k.source_id, k.start_at)
            ) mark (is_ender, by_rival, lane, date)
        where k.stands and (k.is_single or not mark.by_rival) and mark.date is not null
            -- What an outdated claim ended before its quote was dropped stays ended.
            and case when mark.is_ender then k.outdated_at is null or mark.date < k.outdated_at
                else k.valid_to is null end
        order by mark.lane collate "C", mark.date desc, mark.is_ender, k.claim_id collate "C" desc
    loop
        if m.lane is distinct from v_lane then
            v_lane := m.lane;
            v_top := 0;
        end if;
        if m.is_ender then
            v_next_rival[v_top + 1] := case
                when (v_enders[v_top]).value_key = (m.claim).value_key then v_next_rival[v_top] else v_top
            end;
            v_top := v_top + 1;
            v_enders[v_top] := m.claim;
            v_dates[v_top] := m.date;
            continue;
        end if;
        i := v_top;
        while i > 0 loop
            v_ender := v_enders[i];
            if m.by_rival and v_ender.value_key = (m.claim).value_key then
                i := v_next_rival[i];
            elsif v_ender.strength < (m.claim).strength and v_ender.stated_seen < (m.claim).stated_seen then
                i := i - 1;
            else
                if coalesce(v_dates[i] <= (v_endings[m.n]).ended_at, true) then
                    v_endings[m.n] := (v_dates[i], v_ender.claim_id, m.by_rival);
                end if;
                exit;
            end if;
        end loop;
    end loop;
    return v_endings;
end
$$;
