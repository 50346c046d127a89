-- The entity of a speaker who has no name, in a message's conversation. That is p_usual_id, which is made from the
-- conversation's id, unless a file was renamed or its conversations changed places. Then the speaker keeps the entity
-- that their first messages have, and a newcomer does not take it over.
create or replace function ledger_data.nameless_speaker(p_document_id text, p_name text, p_usual_id text) returns text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_first_use text;
    v_turns text[];
    v_found text;
    m record;
begin
    select * into m from ledger_data.message_of(v_tenant, p_document_id);
    select e.document_id into v_first_use from ledger_data.entities e
    where e.tenant_id = v_tenant and e.entity_id = p_usual_id and e.scopes <@ m.scopes and e.document_id is not null
    order by e.entry_no, e.record_no limit 1;
    if exists (
        select from ledger_data.message_of(v_tenant, v_first_use) u, ledger_data.latest_text(v_tenant, v_first_use) x
        where u.conversation = m.conversation and x.length > 0
    ) then
        return p_usual_id;
    end if;
    v_turns := array(
        select t.document_id
        from ledger_data.turns_of_conversation(v_tenant, m.conversation, m.scopes) t
        where not t.metadata ? 'user_id' and exists (select from ledger_data.latest_text(v_tenant, t.document_id) x where x.length > 0 offset 0)
        order by t.turn limit 100
    );
    select min(e.entity_id) into v_found from unnest(v_turns) id, lateral (
        select n.entity_id, n.name, n.identifiers from ledger_data.entities n where n.tenant_id = v_tenant and n.document_id = id offset 0
    ) e
    where lower(e.name) = lower(p_name) and e.identifiers ->> 'of_speaker' = e.entity_id and not starts_with(e.entity_id, 'user:');
    return coalesce(v_found, case when v_first_use is null then p_usual_id else (
        select left(p_usual_id, 230) || '-' || d.record_no from ledger_data.documents d
        where d.tenant_id = v_tenant and d.document_id = coalesce(v_turns[1], p_document_id)
    ) end, p_usual_id);
end
$$;
call ledger_data.expose('ledger_data.nameless_speaker', '{ledger_worker}');
