-- All claims of the facts that these claims are about. The rules never look beyond one fact, so this is all they need.
-- With p_same_value, rivals are left out: a promotion or a vector concerns one value, however long its fact's history.
create or replace function ledger_data.fellow_claims(r ledger_data.reading, p_claim_nos bigint[], p_same_value boolean default false)
returns bigint[]
language plpgsql stable as $$
begin
    if p_same_value or not ledger_data.has_coined_rules(r.tenant_id) then
        return ledger_data.claims_beside(r, p_claim_nos, p_same_value);
    end if;
    -- Two sets of scopes may have coined a predicate differently. The claims under each rule then make facts of their own.
    return array(
        select n
        from unnest('{true, false}'::boolean[]) is_single,
            unnest(ledger_data.claims_under(
                r, is_single, ledger_data.claims_beside(r, ledger_data.claims_under(r, is_single, p_claim_nos), false)
            )) n
        order by 1
    );
end
$$;
