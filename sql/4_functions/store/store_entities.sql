-- Needs the `project` lock.
create or replace function ledger_data.store_entities(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, ledger_data.all_scopes(p_tenant));
    v_views ledger_data.planned_view[] := ledger_data.entity_views(r, p_entity_ids);
    v ledger_data.planned_view;
begin
    perform ledger_data.unstore_entities(p_tenant, p_entity_ids);
    perform ledger_data.store_views(p_tenant, v_views);
    for v in select * from unnest(v_views) where kind = 'stored' loop
        r.scopes := v.scopes;
        insert into ledger_data.stored_entities select * from ledger_data.entity_rows(r, v.entity_ids);
    end loop;
end
$$;
