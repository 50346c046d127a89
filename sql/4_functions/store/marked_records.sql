-- The claims, entity records, events and documents whose stored rows may be behind. Some may repeat.
create or replace function ledger_data.marked_records(p_tenant text, p_with_new boolean) returns bigint[]
language plpgsql stable as $$
declare
    v_marked bigint[];
    v_causes bigint[];
    v_is_remaking boolean;
begin
    select array_agg(n) filter (where n is not null), array_agg(n) filter (where m.queue = 'validate' and not m.is_new),
        bool_or(m.queue = 'remake' and m.size = 0)
    into v_marked, v_causes, v_is_remaking
    from ledger_data.marks_of(p_tenant, p_with_new) m left join unnest(m.record_nos) n on true;
    if v_is_remaking then
        v_marked := v_marked || ledger_data.all_records(p_tenant);
    end if;
    return v_marked || case when v_causes is not null then ledger_data.affected_by(p_tenant, v_causes) end;
end
$$;
