create or replace function ledger.changes(since timestamptz, until timestamptz default null, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r_before ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(coalesce(valid_at, since), since, 0), null);
    r_after ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(coalesce(valid_at, until), until, 0), null);
    v_claim_nos bigint[] := ledger_data.claims_changed_since(least(since, until))
        || ledger_data.claims_merged_since(r_before) || ledger_data.claims_merged_since(r_after);
    v_before bigint[];
    v_after bigint[];
begin
    -- Where a third of a large tenant has changed, finding the facts costs more than judging them all.
    if cardinality(v_claim_nos) > 1000 and not exists (
        select from ledger_data.claims where tenant_id = r_after.tenant_id offset 3 * cardinality(v_claim_nos)
    ) then
        v_claim_nos := ledger_data.claims_about(r_after, null, null);
        return query select * from ledger_data.compare_facts(r_before, v_claim_nos, r_after, v_claim_nos);
        return;
    end if;
    if r_before.valid_at <> r_after.valid_at then
        -- A stored fact that holds at both world times is the same at both.
        v_claim_nos := v_claim_nos || ledger_data.stale_claims_at(r_before.valid_at) || ledger_data.stale_claims_at(r_after.valid_at);
    end if;
    v_after := ledger_data.fellow_claims(r_after, v_claim_nos);
    v_before := v_after;
    if (r_before.merges_no, r_before.vocabulary_no) is distinct from (r_after.merges_no, r_after.vocabulary_no) then
        -- A claim may have left one fact for another, and each reading needs both whole.
        v_before := ledger_data.fellow_claims(r_before, v_after);
        v_after := ledger_data.fellow_claims(r_after, v_before);
    end if;
    return query select * from ledger_data.compare_facts(r_before, v_before, r_after, v_after);
end
$$;
comment on function ledger.changes is
    'How the facts believed at `until` (default: now) differ from those believed at `since`. With valid_at, both are about that one world time.';
call ledger_data.expose('ledger.changes', '{public}');
