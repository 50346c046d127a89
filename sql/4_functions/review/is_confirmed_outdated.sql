-- Has a reviewer said that the sentence which holds a claim's quote now no longer makes the claim?
create or replace function ledger_data.is_confirmed_outdated(p_tenant text, p_claim_no bigint) returns boolean
language plpgsql stable as $$
declare
    c ledger_data.claims := (
        select row(t.*)::ledger_data.claims from ledger_data.claims t where tenant_id = p_tenant and record_no = p_claim_no
    );
begin
    return exists (
        select from (select revision_no from ledger_data.reviewed_revisions(c, 'outdated') offset 0) v
        where ledger_data.shown_sentence(p_tenant, p_claim_no, v.revision_no) = ledger_data.shown_sentence(p_tenant, p_claim_no)
    );
end
$$;
