-- The names cost nothing to a query that does not use them.
create or replace function ledger_data.current_facts(r ledger_data.reading, p_claim_nos bigint[]) returns setof ledger_data.fact
language sql stable as $$
    select f.tenant_id, f.fact_id, f.subject_id, f.predicate, f.object_id, f.value, f.valid_from, f.valid_to, f.score,
        f.support, f.claim_ids, f.qualifiers, f.last_seen, f.expires_at, f.belief, f.is_contested, f.unit, f.value_text,
        f.value_number, s.name, o.name
    from ledger_data.judged_values(r, p_claim_nos) v, lateral (select (v.fact).*) f,
        ledger_data.name_of(r, f.subject_id) s, ledger_data.name_of(r, f.object_id) o
    where v.status = 'current'
$$;
