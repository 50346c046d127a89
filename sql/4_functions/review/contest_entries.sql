-- One entry for each side of each contest that no reviewer has decided: a contested fact, or a value that loses to its
-- denial. With p_source, those in which that source has a live claim, and still with all their sides.
-- It runs the rules on these claims, which must be whole facts.
create or replace function ledger_data.contest_entries(r ledger_data.reading, p_claim_nos bigint[], p_source text)
returns setof ledger_data.review_entry
language sql stable as $$
    select claim_no, 'contest'::text, place, fact_id, contest_belief, status,
        case
            when is_implied then 'it says that the value has ended'
            when status = 'conflict' then 'another value wins'
            when status = 'denied' then 'its denial wins'
            when status = 'upheld' then 'this denial wins'
            when status = 'overruled' then 'the value wins over this denial'
            when place = 1 and sides = 1 then 'its claims differ on a qualifier'
            else 'this value wins'
        end
    from (
        select *, row_number() over (fact order by status <> 'current', rank) as place, count(*) over fact as sides,
            min(open_belief) over fact as contest_belief, bool_or(has_source) over fact as concerns_source,
            bool_or(status = 'current' and (rank).preference is not null) over fact as is_decided
        from (
            select (v.fact).fact_id, v.status, v.rank, foremost.claim_no, foremost.is_implied,
                -- How far the side that prevails is believed, where something opposes it.
                case
                    when v.status = 'current' and (v.fact).is_contested then (v.fact).belief
                    when v.status = 'denied' and (v.opponent).preference is null
                        then ledger_data.belief(-(v.opponent).doubt, array[-(v.rank).doubt])
                end as open_belief,
                bool_or(v.status = 'denied' and (v.opponent).preference is null)
                    over (partition by (v.fact).fact_id, v.value_key) as is_open_denial,
                p_source is null or p_source = any(ledger_data.live_sources(v.claims)) as has_source
            from ledger_data.judged_values(r, p_claim_nos) v,
                lateral (
                    -- A preference for a claim does not reach the denial that its end implies.
                    select (w.known).claim_no, (w.known).stance = 'implied' as is_implied
                    from unnest(v.claims) with ordinality w
                    where w.status = 'live'
                    order by 2, w.ordinality
                    limit 1
                ) foremost
            where v.status in ('current', 'conflict', 'overruled', 'denied', 'upheld')
        ) side
        where status not in ('denied', 'upheld') or is_open_denial
        window fact as (partition by fact_id)
    ) placed
    where contest_belief is not null and not is_decided and concerns_source
$$;
