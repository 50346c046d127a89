-- All claims of the facts that these claims are about. The rules never look beyond one fact, so this is all they need.
-- With p_same_value, rivals are left out: a promotion or a vector concerns one value, however long its fact's history.
create or replace function ledger_data.fellow_claims(r ledger_data.reading, p_claim_nos bigint[], p_same_value boolean default false)
returns bigint[]
language plpgsql stable as $$
begin
    -- With no merges the same takes half the time.
    if r.merges_no is null then
        return array(
            select fellow.record_no
            from (
                select distinct c.subject_id, unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                    case when p.is_single and not p_same_value then null else c.value_key end as key
                from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
                where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
            ) fact, ledger_data.claims_of_fact(r.tenant_id, fact.subject_id, fact.spelling, fact.key) fellow
            order by 1
        );
    end if;
    return array(
        select fellow.record_no
        from (
            select distinct coalesce(s.id, c.subject_id) as subject_id,
                unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                case when p.is_single and not p_same_value then null else coalesce(o.id, c.object_id) end as object_id,
                case when p.is_single and not p_same_value then null when o.id is null then c.value_key
                    else ledger_data.value_key(o.id, null) end as value_key
            from ledger_data.claims c
            left join ledger_data.predicate_rules(r, c.predicate) p on true
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
        ) fact,
            ledger_data.members(r, fact.subject_id) subject,
            ledger_data.members(r, fact.object_id) object,
            lateral (
                select case when object.id <> fact.object_id then ledger_data.value_key(object.id, null)
                    else fact.value_key end as key
                offset 0
            ) k,
            ledger_data.claims_of_fact(r.tenant_id, subject.id, fact.spelling, k.key) fellow
        order by 1
    );
end
$$;
