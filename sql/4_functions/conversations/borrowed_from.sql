-- The claims, events and names that a model drew from later messages, in whichever scopes, and that took words from
-- these messages: "sesame", for a "Yes" to "Are you allergic to sesame?". That is told from the texts, so it also holds
-- for messages that were moved, renamed or loaded from an export.
create or replace function ledger_data.borrowed_from(p_tenant text, p_document_ids text[]) returns bigint[]
language plpgsql stable as $$
declare
    c_turns constant integer := 16;  -- that a model sees at once: a batch, and the turns before it
    c_short constant integer := 2;  -- words of a reply that means nothing without its question
    v_given jsonb := (select jsonb_object_agg(id, true) from unnest(p_document_ids) id);
    v_scopes text[] := ledger_data.all_scopes(p_tenant);
    v_found bigint[] := '{}';
    v_id text;
    v_asked text;
    v_asked_words text[];
    v_later text[];
    v_reply_id text;
    v_reply text;
    v_lent text[];
    v_ids text[];
    v_is_answer boolean;
    m record;
    x record;
begin
    foreach v_id in array p_document_ids loop
        select * into m from ledger_data.message_of(p_tenant, v_id);
        continue when not found;
        v_later := array(
            select t.document_id from ledger_data.turns_of_conversation(p_tenant, m.conversation, v_scopes) t
            where t.turn > m.turn order by t.turn limit c_turns
        );
        continue when v_given ?& v_later;
        select string_agg(convert_from(body, 'UTF8'), ' ') into v_asked from ledger_data.revisions
        where tenant_id = p_tenant and document_id = v_id;
        v_asked_words := ledger_data.plain_words(v_asked);
        foreach v_reply_id in array v_later loop
            continue when v_given ? v_reply_id;
            -- A message is shown to the model only with those that all its readers may see.
            select string_agg(convert_from(body, 'UTF8'), ' ') into v_reply from ledger_data.revisions
            where tenant_id = p_tenant and document_id = v_reply_id and scopes @> m.scopes;
            continue when v_reply is null;
            -- An apostrophe's s, as in "User's sister", is the model's own.
            v_lent := array(select unnest(v_asked_words) except select unnest(ledger_data.plain_words(v_reply || ' s')));
            v_is_answer := v_reply_id = v_later[1] and v_asked ~ '[?\uff1f\u061f]';
            v_ids := '{}';
            for x in
                select record_no, entity_id, name, identifiers from ledger_data.entities
                where tenant_id = p_tenant and document_id = v_reply_id and extractor_version is not null
            loop
                if ledger_data.plain_words(x.name) && v_lent and x.entity_id is distinct from x.identifiers ->> 'of_speaker' then
                    v_found := v_found || x.record_no;
                    v_ids := v_ids || x.entity_id;
                end if;
            end loop;
            for x in
                select c.record_no, c.subject_id, c.object_id, c.predicate, c.value,
                    left(convert_from(v.body, 'UTF8'), c.span_end) as said
                from ledger_data.claims c
                join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
                where c.tenant_id = p_tenant and c.document_id = v_reply_id and c.grounding is not null
            loop
                if array[x.subject_id, x.object_id] && v_ids
                    or ledger_data.plain_words(case jsonb_typeof(x.value)
                        when 'boolean' then regexp_replace(x.predicate, '^(IS|HAS)_', '') else x.value #>> '{}'
                    end) && v_lent
                    or v_is_answer and cardinality(ledger_data.plain_words(substr(x.said, strpos(x.said, ':') + 1))) <= c_short
                then
                    v_found := v_found || x.record_no;
                end if;
            end loop;
            v_found := v_found || array(
                select record_no from ledger_data.events
                where tenant_id = p_tenant and document_id = v_reply_id and extractor_version is not null and participants && v_ids
            );
        end loop;
    end loop;
    return array(select distinct unnest(v_found));
end
$$;
