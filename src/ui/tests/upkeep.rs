//! The trash, unused files, and choosing among sticks and backups.

use super::Player;
use crate::editor::LibraryRequest;
use crate::sound::testing::{Scratch, sound};
use crate::sound::{Collection, SetList, Step};
use crate::ui::Request;

fn question(player: &Player) -> &str {
    &player.view().state.question.as_ref().unwrap().text
}

#[test]
fn deleting_warns_of_a_set_list_and_the_trash_brings_the_sound_back() {
    let mut player = Player::new();
    let steps = vec![Step::of(Collection::Sounds, "Pad")];
    player.runner.editor.save_sound(0, "Pad", "").unwrap();
    player
        .runner
        .editor
        .request(LibraryRequest::WriteSetList(SetList { name: "Gig".into(), steps }))
        .unwrap();
    assert!(question(player.does("press browse; press enc3")).ends_with("The set list “Gig” uses it."));
    assert!(
        player.does("wait 600; press enc4").runner.editor.library().find(Collection::Sounds, "Pad").is_none()
    );
    assert_eq!(player.opens("Trash").does("press enc2").message(), "Pad is back in the library");
    assert_eq!(player.runner.editor.library().find(Collection::Sounds, "Pad").unwrap().program, 128);
}

#[test]
fn an_unused_file_is_deleted_after_a_question() {
    let mut player = Player::new();
    let file = player.data.path().join("tables/spare.wav");
    std::fs::create_dir(file.parent().unwrap()).and_then(|()| std::fs::write(&file, [0; 2000])).unwrap();
    player.opens("Trash").does("turn 1 1; press enc2");
    assert!(question(&player) == "Delete “spare.wav” for good? That frees 2 kB." && file.exists());
    player.does("wait 600; press enc4");
    assert!(!file.exists());
}

#[test]
fn a_blank_backup_hides_no_other_and_the_stick_and_the_backup_can_be_chosen() {
    let (mut player, used, blank) = (Player::new(), Scratch::new(), Scratch::new());
    used.library().save(sound("Pad", "")).unwrap();
    let sticks = vec![blank.path("stick"), used.path("stick")];
    let [real, empty] = [&used, &blank].map(|from| from.library().backup(&sticks[1]).unwrap());
    player.runner.ui.status.sticks.clone_from(&sticks);
    let [real, empty] = [real, empty].map(|backup| Request::Restore { backup, overwrite: false });
    player.opens("Backup").does("press enc2; turn 2 -1; press enc2; turn 1 1; press enc1");
    assert_eq!(player.requests(), [real, empty, Request::Backup(sticks[1].clone())]);
}

#[test]
fn what_a_restore_would_replace_is_listed_and_waits_for_a_yes() {
    let (mut player, replace) = (Player::new(), Request::Restore { backup: "b".into(), overwrite: true });
    player.runner.ui.offer_replacing(vec!["the settings".into()], replace.clone());
    assert_eq!(question(player.does("wait 20; press enc3")), "Replace the settings with the backup's?");
    assert_eq!(player.requests(), []);
    assert_eq!(player.does("wait 600; press enc4").requests(), [replace]);
}
