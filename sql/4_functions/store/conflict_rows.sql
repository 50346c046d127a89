create or replace function ledger_data.conflict_rows(r ledger_data.reading, p_sides ledger_data.whole_side[])
returns setof ledger_data.conflict_row
language plpgsql stable as $$
begin
    return query
    select r.tenant_id, r.scopes, claim_no, (fact).fact_id, (fact).subject_id, (fact).predicate, (winner).object_id,
        (fact).object_id, status, winners_fading, (winner).score, (winner).belief, fading, (fact).score, (winner).value,
        (fact).value, (fact).subject_name, (winner).object_name, (fact).object_name, (winner).unit, (fact).unit,
        coalesce(winners_sources, '{}'), sources, (winner).claim_ids, (fact).claim_ids, denial_claim_ids
    from (
        select *, first_value(case when status = 'current' then fact end) over fact as winner,
            first_value(case when status = 'current' then sources end) over fact as winners_sources,
            first_value(case when status = 'current' then ledger_data.fading_to_copy(fading) end) over fact as winners_fading,
            max((fact).claim_ids) filter (where is_denial) over (partition by (fact).fact_id, value_key) as denial_claim_ids
        from (
            select claim_no, value_key, is_denial, status, fact, fading, ledger_data.live_sources(claims) as sources
            from unnest(p_sides)
            -- A fact's only claim has no rank.
            where (rank).is_denial is not null and status in ('current', 'conflict', 'denied', 'upheld', 'overruled')
            offset 0
        ) contending
        window fact as (partition by (fact).fact_id order by status <> 'current')
    ) ranked
    where status in ('conflict', 'denied', 'overruled');
end
$$;
