create or replace function ledger_data.latest_decision(p_tenant text, p_claim_no bigint, p_known_at timestamptz)
returns table (
    claim_id text, state text, reason text, reviewed boolean, renewed_at timestamptz, stated_renewed_at timestamptz,
    outdated_at timestamptz, runs jsonb, is_reworded boolean, decision_no bigint
)
language sql stable as $$
    select claim_id, state, reason, reviewed, renewed_at, stated_renewed_at, outdated_at, runs, is_reworded, record_no
    from ledger_data.decisions d
    cross join ledger_data.known_by(p_tenant, d.entry_no, p_known_at)
    where d.tenant_id = p_tenant and d.claim_no = p_claim_no
    order by d.entry_no desc, d.record_no desc
    limit 1
$$;
