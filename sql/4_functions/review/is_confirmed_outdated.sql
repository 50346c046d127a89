-- Has a reviewer said that the sentence which holds a claim's quote now no longer makes the claim?
create or replace function ledger_data.is_confirmed_outdated(c ledger_data.claims) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from (select revision_no from ledger_data.reviewed_revisions(c, 'outdated') offset 0) v
        where ledger_data.shown_sentence(c, v.revision_no) = ledger_data.shown_sentence(c)
    );
end
$$;
