-- Each reviewer's together. A claim's reviews, with its preferences among them, are numbered from 1.
create or replace function ledger_data.prov_reviews(r ledger_data.reading)
returns table (claim_id text, verdict text, reason text, recorded_at timestamptz, reviewer text, number bigint)
language sql stable as $$
    select v.claim_id, v.verdict, v.reason, v.recorded_at, coalesce(v.actor, v.role),
        row_number() over (partition by v.claim_no order by v.record_no)
    from (
        select tenant_id, record_no, claim_no, claim_id, verdict, reason, recorded_at, actor, role from ledger_data.reviews
        union all
        select tenant_id, record_no, claim_no, claim_id, case when is_preferred then 'preferred' else 'no longer preferred' end,
            reason, recorded_at, actor, role
        from ledger_data.preferences
    ) v,
        lateral (select from ledger_data.standing_claims(r) where record_no = v.claim_no offset 0) c
    where v.tenant_id = r.tenant_id
    order by coalesce(v.actor, v.role), v.record_no
$$;
