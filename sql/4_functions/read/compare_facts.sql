-- The facts that differ between two readings, each of its own claims. A score that only decays is no change.
create or replace function ledger_data.compare_facts(
    r_before ledger_data.reading, p_before bigint[], r_after ledger_data.reading, p_after bigint[]
) returns setof ledger_data.fact_change
language sql stable as $$
    select fact_id, coalesce(b.subject_id, a.subject_id), coalesce(b.predicate, a.predicate),
        case
            when b.subject_id is null then 'added'
            when a.subject_id is null then 'removed'
            when (b.object_id, b.value, b.unit) is distinct from (a.object_id, a.value, a.unit) then 'replaced'
            else 'evidence'
        end,
        b.object_id, b.value, b.score, b.claim_ids, a.object_id, a.value, a.score, a.claim_ids, b.unit, a.unit
    from ledger_data.current_facts(r_before, p_before) b
    full join ledger_data.current_facts(r_after, p_after) a using (fact_id)
    where (b.support, b.claim_ids, b.is_contested) is distinct from (a.support, a.claim_ids, a.is_contested)
$$;
