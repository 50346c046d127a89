-- A claim's latest decision, as the publications since then have renewed it. One that only continues a claim's last run
-- gets no decision, or each would write a record for every claim that it repeats. Any other does: see `record_decisions`.
-- Only a table's row is renewed so before it has runs, which spares most claims the search. p_new_nos are left out.
create or replace function ledger_data.renewed_decision(
    p_tenant text, p_claim_no bigint, p_document_id text, p_is_row boolean, p_known_at timestamptz, p_new_nos bigint[] default '{}'
) returns table (
    state text, reason text, reviewed boolean, renewed_at timestamptz, stated_renewed_at timestamptz, outdated_at timestamptz,
    runs jsonb, is_reworded boolean
)
language sql stable as $$
    select d.state, d.reason, d.reviewed, greatest(d.renewed_at, s.at), greatest(d.stated_renewed_at, s.stated_at), d.outdated_at,
        case when s.at is null then d.runs else jsonb_set(d.runs, '{-1}', d.runs -> -1 || jsonb_build_object(
            'renewed_at', s.at, 'stated_renewed_at', coalesce(to_jsonb(s.stated_at), d.runs -> -1 -> 'stated_renewed_at')
        )) end,
        d.is_reworded
    from ledger_data.latest_decision(p_tenant, p_claim_no, p_known_at) d
    left join lateral (
        select latest.published_at as at, case when latest.is_stated then latest.published_at else (
            -- One that is dated before what the decision saw may be from before the run.
            select stated.published_at from (
                select p.record_no, p.published_at from ledger_data.publications p
                cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
                where p.tenant_id = p_tenant and p.document_id = p_document_id and p.is_stated and p.record_no <> all(p_new_nos)
                order by p.published_at desc, p.record_no desc limit 1
            ) stated
            where stated.record_no > d.decision_no and not exists (
                select from ledger_data.publications seen
                where seen.tenant_id = p_tenant and seen.document_id = p_document_id and seen.published_at > stated.published_at
                    and seen.record_no < d.decision_no
            )
        ) end as stated_at
        from (
            select p.record_no, p.published_at, p.is_stated from ledger_data.publications p
            cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
            where d.state = 'accepted' and (p_is_row or d.runs is not null)
                and p.tenant_id = p_tenant and p.document_id = p_document_id and p.record_no <> all(p_new_nos)
            order by p.published_at desc, p.record_no desc limit 1
        ) latest
        where latest.record_no > d.decision_no
        offset 0
    ) s on true
$$;
