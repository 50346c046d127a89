-- All claims of the facts that these claims are about. The rules never look beyond one fact, so this is all they need.
create function ledger_data.fellow_claims(r ledger_data.reading, p_claim_nos bigint[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select fellow.record_no
        from (
            select distinct c.subject_id, unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                case when p.is_single then '00000000-0000-0000-0000-000000000000' else c.value_key end as lowest,
                case when p.is_single then 'ffffffff-ffff-ffff-ffff-ffffffffffff' else c.value_key end as highest
            from ledger_data.claims c
            left join ledger_data.predicate_rules(r, c.predicate) p on true
            where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
        ) fact,
            lateral (
                select record_no from ledger_data.claims
                where tenant_id = r.tenant_id and subject_id = fact.subject_id and predicate = fact.spelling
                    and value_key between fact.lowest and fact.highest
                offset 0
            ) fellow
        order by 1
    );
end
$$;
