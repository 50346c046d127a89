-- Keeps an audience for all the tenant's scopes, for the first 16 sets in use, and for each declared set, with
-- a sound graph if AGE is there. Needs the `graph` lock.
create or replace function ledger_data.sync_audiences(p_tenant text, p_backfill boolean default true) returns void
language plpgsql as $$
declare
    v_all text[] := ledger_data.all_scopes(p_tenant);
    v_wanted text[] := array_remove(v_all::text || array(
        select scopes::text from ledger_data.scope_sets
        where tenant_id = p_tenant group by scopes order by min(entry_no), 1 limit 16
    ), '{}');
    -- Before the first audience nothing has been projected, so every claim still has its job to come.
    v_backfill boolean := p_backfill and exists (select from ledger_data.audiences where tenant_id = p_tenant);
    v_unwanted bigint[] := array(
        select audience_no from ledger_data.audiences
        where tenant_id = p_tenant and not is_declared and scopes::text <> all(v_wanted)
    );
    v_fresh bigint[];
    a ledger_data.audiences;
begin
    -- A new scope widens the audience of all scopes where it stands: what is in that scope has its jobs to come.
    update ledger_data.audiences set scopes = v_all
    where tenant_id = p_tenant and is_whole and audience_no = any(v_unwanted) and scopes <@ v_all
        and not exists (select from ledger_data.audiences where tenant_id = p_tenant and scopes = v_all);
    for a in
        delete from ledger_data.audiences
        where tenant_id = p_tenant and audience_no = any(v_unwanted) and scopes <> v_all returning *
    loop
        perform ledger_data.drop_audience_views(a);
    end loop;
    with added as (
        insert into ledger_data.audiences (tenant_id, scopes)
        select p_tenant, scopes::text[] from (
            select unnest(v_wanted) except select scopes::text from ledger_data.audiences where tenant_id = p_tenant
        ) missing (scopes)
        returning audience_no
    )
    select array(select audience_no from added) into v_fresh;
    update ledger_data.audiences set is_whole = not is_whole where tenant_id = p_tenant and is_whole <> (scopes = v_all);
    for a in select * from ledger_data.audiences where tenant_id = p_tenant loop
        continue when ledger_data.graph_state(a.graph_name) in ('ready', 'no AGE');
        perform ledger_data.drop_audience_views(a);
        a.graph_name := ledger_data.create_graph(a.audience_no);
        update ledger_data.audiences set graph_name = a.graph_name where tenant_id = p_tenant and audience_no = a.audience_no;
        v_fresh := v_fresh || a.audience_no;
    end loop;
    perform ledger_data.enqueue_projection(p_tenant, n) from (select distinct unnest(v_fresh)) f (n) where v_backfill;
end
$$;
