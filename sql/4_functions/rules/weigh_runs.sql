-- Rules 3 and 4 for each claim of one fact. A claim with several runs is given as its latest live one, which has the
-- least age and the latest end, or else as the one that best says why it is not live.
create or replace function ledger_data.weigh_runs(p_runs ledger_data.run[], p_valid_at timestamptz)
returns ledger_data.weighed_claim[]
language plpgsql stable as $$
declare
    v_claims ledger_data.weighed_claim[];
    v_has_several boolean;
begin
    select array_agg((u.known, w.*, c.terms, c.endings)::ledger_data.weighed_claim), bool_or(k.outdated_at is not null)
    into v_claims, v_has_several
    from unnest(p_runs) u,
        lateral (select (u.known).*) k,
        ledger_data.timing(u.known) t,
        lateral (
            select case when u.endings is not null then (
                select e from unnest(u.endings) e
                -- Outside its window, it is described by the nearest moment inside.
                where upper_inf(e.span)
                    or upper(e.span) > greatest(least(p_valid_at, t.counts_to - interval '1 microsecond'), t.counts_from)
                order by lower(e.span), e.cause, e.ended_by collate "C"
                limit 1
            ) end as ending
            offset 0
        ) stop,
        ledger_data.weighed(u.known, p_valid_at, stop.ending) w,
        lateral (
            select tstzmultirange(tstzrange(t.start_at, null) * tstzrange(null, least(t.counts_to, k.outdated_at)))
                    - case when u.endings is null then '{}' else (select range_agg(span) from unnest(u.endings)) end as terms,
                u.endings || case when k.outdated_at is not null
                    then array[(tstzrange(k.outdated_at, null), null, 'dropped', 'outdated')::ledger_data.ending]
                end as endings
        ) c;
    if not v_has_several then
        return v_claims;
    end if;
    return array(
        select (
            c.known, c.status, c.start_at, c.last_seen, c.ends_at, c.ending, c.expires_at, c.age_days, c.decay, g.terms,
            array(select e from unnest(g.runs) run, unnest(run.endings) e)
        )::ledger_data.weighed_claim
        from (
            select range_agg(w.terms) as terms, array_agg(w order by w.status = 'live' desc, w.status = 'future',
                w.status = 'outdated', (w.known).observed_at desc) as runs
            from unnest(v_claims) w
            group by (w.known).claim_no, (w.known).stance
        ) g, lateral (select (g.runs[1]).*) c
    );
end
$$;
