-- The sources of the claims that the caller may see, with their weights in force.
create or replace function ledger_data.sources_to_weigh()
returns table (source_id text, weight float8, source_group text, is_weight_by_hand boolean, is_group_by_hand boolean, first_no bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    select s.id, w.weight, w.source_group, h.is_weight_by_hand, h.is_group_by_hand, s.first_no
    from (
        select source_id, min(record_no) from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes group by 1
    ) s (id, first_no),
        ledger_data.source_weight(r.tenant_id, s.id, null) w,
        ledger_data.set_by_hand(r.tenant_id, s.id) h;
end
$$;
call ledger_data.expose('ledger_data.sources_to_weigh', '{ledger_service}');
