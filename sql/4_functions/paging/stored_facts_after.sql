-- The rest of one subject's stored facts and then, with p_go_on, those of later subjects.
-- The planner expects few rows to be visible, and would sort them all for each page.
create or replace function ledger_data.stored_facts_after(
    r ledger_data.reading, p_subject text, p_go_on boolean, p_predicate text, p_after_subject text, p_after_fact text, p_limit integer
) returns setof ledger_data.fact
language plpgsql stable set enable_sort = off as $$
declare
    v_predicate text := coalesce((select predicate from ledger_data.predicate_rules(r, p_predicate)), p_predicate);
    v_after_fact text := case when p_subject > p_after_subject then '' when p_subject = p_after_subject then p_after_fact end;
    v_count integer;
begin
    return query
    select * from ledger_data.facts_in_store(r)
    where subject_id = p_subject and fact_id > v_after_fact and (v_predicate is null or predicate = v_predicate)
    order by fact_id limit p_limit;
    get diagnostics v_count = row_count;
    if p_go_on then
        return query
        select * from ledger_data.facts_in_store(r)
        where subject_id > p_subject and (v_predicate is null or predicate = v_predicate)
        order by subject_id, fact_id limit p_limit - v_count;
    end if;
end
$$;
