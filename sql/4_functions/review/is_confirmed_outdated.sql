-- Has a reviewer said that the sentence which holds a claim's quote now no longer makes the claim?
create or replace function ledger_data.is_confirmed_outdated(c ledger_data.claims) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from (
            select entry_no from ledger_data.reviews
            where tenant_id = c.tenant_id and claim_no = c.record_no and verdict = 'outdated'
            offset 0
        ) v
        where ledger_data.shown_sentence(c, v.entry_no) = ledger_data.shown_sentence(c)
    );
end
$$;
