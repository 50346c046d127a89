create or replace function ledger_data.decisions_on(r ledger_data.reading, p_claim_no bigint) returns jsonb
language plpgsql stable as $$
begin
    return (
        select coalesce(jsonb_agg(jsonb_build_object(
            'state', d.state, 'reason', d.reason, 'decided_by', d.decided_by, 'role', d.role, 'actor', d.actor,
            'vocabulary_version', d.vocabulary_version, 'known_at', s.known_at
        ) order by d.entry_no, d.record_no), '[]')
        from ledger_data.decisions d
        left join lateral (
            select known_at from ledger_data.seals where tenant_id = r.tenant_id and entry_no = d.entry_no offset 0
        ) s on true
        where d.tenant_id = r.tenant_id and d.claim_no = p_claim_no and (r.known_at is null or s.known_at <= r.known_at)
    );
end
$$;
