-- Revisions are too many, and too quick to cut, for a job each. With no route they are cut only for search.
create or replace function ledger_data.enqueue_cutting(
    p_tenant text, p_revision_nos bigint[], p_route ledger_data.route default null
) returns void
language plpgsql as $$
begin
    perform ledger_data.enqueue(
        p_tenant, ledger_data.cutting_queue(), p_revision_nos, p_size => 500, p_settings => p_route.settings,
        p_flow_id => coalesce(p_route.flow_id, 'default')
    );
end
$$;
