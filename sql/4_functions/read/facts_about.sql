-- The caller's facts with this subject and predicate. A null stands for any.
create or replace function ledger_data.facts_about(r ledger_data.reading, p_subject text, p_predicate text)
returns setof ledger_data.fact
language plpgsql stable as $$
declare
    v_subject text := p_subject;
    v_predicate text := p_predicate;
    v_claim_nos bigint[];
begin
    if not ledger_data.is_served(r) then
        v_claim_nos := ledger_data.claims_about(r, p_subject, p_predicate);
        return query select * from ledger_data.current_facts(r, v_claim_nos);
        return;
    end if;
    if p_predicate is not null then
        v_predicate := coalesce((select predicate from ledger_data.predicate_rules(r, p_predicate)), p_predicate);
    end if;
    if r.merges_no is not null then
        v_subject := (select id from ledger_data.canonical(r, p_subject));
    end if;
    if p_subject is not null then
        return query
        select * from ledger_data.facts_in_store(r) where subject_id = v_subject and (v_predicate is null or predicate = v_predicate);
    elsif p_predicate is not null then
        return query select * from ledger_data.facts_in_store(r) where predicate = v_predicate;
    else
        return query select * from ledger_data.facts_in_store(r);
    end if;
end
$$;
