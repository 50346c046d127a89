-- The view `lineage` calls it only for long quotes. At the usual cost, the planner would start parallel workers for a few rows.
create or replace function ledger_data.quote(p_tenant text, p_revision_no bigint, p_start integer, p_end integer) returns text
language plpgsql stable parallel safe cost 1 as $$
begin
    return (
        select ledger_data.excerpt(body, marks, p_start, p_end) from ledger_data.revisions
        where tenant_id = p_tenant and record_no = p_revision_no
    );
end
$$;
