-- A claim's latest decision, with the dates of the publications since. One that only lengthens the last run, or a row's
-- first, writes no decision, so each of those made the claim. Prose has a decision for its document's second publication.
-- p_new_nos are publications that have just been added, and are left out.
create or replace function ledger_data.renewed_decision(
    p_tenant text, p_claim_no bigint, p_document_id text, p_is_row boolean, p_known_at timestamptz, p_new_nos bigint[] default '{}'
) returns table (
    state text, reason text, reviewed boolean, renewed_at timestamptz, stated_renewed_at timestamptz, outdated_at timestamptz,
    runs jsonb, is_reworded boolean
)
language sql stable as $$
    select d.state, d.reason, d.reviewed, greatest(d.renewed_at, s.renewed_at), greatest(d.stated_renewed_at, s.stated_renewed_at),
        d.outdated_at, coalesce(s.runs, d.runs), d.is_reworded
    from ledger_data.latest_decision(p_tenant, p_claim_no, p_known_at) d
    left join lateral (
        select greatest(back.renewed_at, ahead.at) as renewed_at, greatest(back.stated_renewed_at, ahead.stated_at) as stated_renewed_at,
            case when coalesce(ahead.at, ahead.stated_at) is null then known.runs else jsonb_set(
                known.runs, '{-1}',
                known.runs -> -1 || jsonb_strip_nulls(jsonb_build_object('renewed_at', ahead.at, 'stated_renewed_at', ahead.stated_at))
            ) end as runs
        from (select where d.state in ('accepted', 'outdated') and (p_is_row or d.runs is not null)) followed
        left join ledger_data.reaching_further_back(
            p_tenant, p_claim_no, p_document_id, d.decision_no, d.runs -> 0,
            coalesce(d.runs -> 0 @> '{"is_oldest": true}', d.state = 'accepted'), p_known_at, p_new_nos
        ) back on true
        cross join lateral (
            select case when back.run is null then d.runs else jsonb_set(coalesce(d.runs, '[]'), '{0}', back.run) end as runs
        ) known
        left join lateral (
            select case when latest.record_no > d.decision_no then latest.published_at end as at, case
                when latest.is_stated then case when latest.record_no > d.decision_no then latest.published_at end
                else (
                    select stated.published_at from (
                        select p.record_no, p.published_at from ledger_data.publications p
                        cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
                        where p.tenant_id = p_tenant and p.document_id = p_document_id and p.is_stated and p.record_no <> all(p_new_nos)
                        order by p.published_at desc, p.record_no desc limit 1
                    ) stated
                    -- It may be from before the run.
                    where stated.record_no > d.decision_no
                        and coalesce(stated.published_at >= (d.runs -> -1 ->> 'first_at')::timestamptz, back.run is null)
                )
            end as stated_at
            from (
                select p.record_no, p.published_at, p.is_stated from ledger_data.publications p
                cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
                where d.state = 'accepted' and p.tenant_id = p_tenant and p.document_id = p_document_id and p.record_no <> all(p_new_nos)
                order by p.published_at desc, p.record_no desc limit 1
            ) latest
            offset 0
        ) ahead on true
        offset 0
    ) s on true
$$;
