create or replace function ledger_data.current_facts(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns setof ledger_data.fact
language sql stable as $$
    -- Subject and predicate come from the grouping columns, through which a filter can pass.
    select r.tenant_id, (v.fact).fact_id, v.subject_id, v.predicate, (v.fact).object_id, (v.fact).value,
        (v.fact).valid_from, (v.fact).valid_to, (v.fact).score, (v.fact).support, (v.fact).claim_ids,
        (v.fact).qualifiers, (v.fact).last_seen, (v.fact).expires_at, (v.fact).belief, (v.fact).is_contested,
        (v.fact).unit
    from ledger_data.judged_values(r, p_claim_nos, p_all) v
    where v.status = 'current'
$$;
