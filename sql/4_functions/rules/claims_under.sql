-- Those of these claims whose predicate has one value at a time, or those whose predicate has many.
create or replace function ledger_data.claims_under(r ledger_data.reading, p_is_single boolean, p_claim_nos bigint[])
returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select c.record_no from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
        where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
            and ledger_data.is_single(p.is_single, c.coined_cardinality) = p_is_single
    );
end
$$;
