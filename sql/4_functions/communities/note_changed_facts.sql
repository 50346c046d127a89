-- All that the fact workers do for communities. Changes that an audience cannot see leave it alone.
create or replace function ledger_data.note_changed_facts(a ledger_data.audiences, p_claim_nos bigint[], p_gone ledger_data.graph_facts[])
returns void
language plpgsql as $$
begin
    if p_gone is not null or exists (
        select from ledger_data.graph_facts
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos)
    ) then
        insert into ledger_data.community_progress values (a.tenant_id, a.audience_no)
        on conflict (tenant_id, audience_no) do update set change_no = excluded.change_no;
    end if;
end
$$;
